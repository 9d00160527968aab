from django.urls import path

from shiftswap.demo import views
from shiftswap.urls import handler400, handler403, handler404, handler500
from shiftswap.urls import urlpatterns as real_patterns

__all__ = ["handler400", "handler403", "handler404", "handler500", "urlpatterns"]

urlpatterns = [
    path("demo/", views.choose, name="demo"),
    path("demo/become/<int:person_id>/", views.become, name="demo-become"),
    path("demo/phones/", views.phones, name="demo-phones"),
    path("demo/phones/reply/", views.reply, name="demo-reply"),
    path("demo/units/<int:unit_id>/workbook/", views.try_workbook, name="demo-workbook"),
    *real_patterns,
]
